"""Users' files: the one table reader, imports and exports."""
