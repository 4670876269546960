"""What is done with players outside training: loading, checking and comparing them."""
