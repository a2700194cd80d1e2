"""All that only the world corpus needs: sources, cleaning, added spellings and countries."""
