# The project that the server is timed on, with every setting at its default.
