"""The `segtrack` command. A sub-command's module imports heavy libraries only inside `run`."""
