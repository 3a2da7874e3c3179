"""The models of each dialect's ops, in a module that has the dialect's name."""
