"""What every host plugin uses: reading the line, patching the host, and running a sweep."""
