"""The `tilefuse` command."""
