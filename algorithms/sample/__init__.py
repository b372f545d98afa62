"""The sample study. All of it is synthetic: it describes no real place."""
