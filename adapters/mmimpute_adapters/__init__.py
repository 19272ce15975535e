"""What the hosts and the command line share. Every Python start imports this file, so it stays empty."""
