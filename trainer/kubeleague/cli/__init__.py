"""The `kubeleague` command. Data goes to stdout; progress and errors go to stderr."""
