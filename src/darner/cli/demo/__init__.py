"""`darner demo`: the whole job on a bundled app."""
