"""Learns what a plain function computes, one path through it at a time.

The function is called on stand-ins. Each carries one cell's real number, so the call goes the way
that it would for that cell, and each records what is done with it. Arithmetic makes a `Term`. An
`if` makes a fork: a term, and the value that it had. So does any use that the stand-ins cannot
follow, such as an index: that *pins* the number, and the call goes on with the plain one.

Any cell that has the same values at the forks takes the same path, so its answer is the same terms
of its own numbers. Paths share their beginnings and make a tree, which the engine runs for all
cells. It asks Python only about a cell that leaves the tree.
"""
