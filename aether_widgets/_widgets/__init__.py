"""The panels. `Player` holds what is shown; each part of a panel binds to it."""
