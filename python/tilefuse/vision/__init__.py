"""The files around an encoder: photos and checkpoints in, pictures of features out."""
