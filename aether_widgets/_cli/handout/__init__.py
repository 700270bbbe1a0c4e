"""`aether-widgets handout`: from a folder of solved notebooks to one that students may have."""
