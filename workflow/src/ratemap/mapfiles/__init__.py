"""A campaign's map, and the files and words that present it."""
