"""English, Markdown and error output, read and written without knowing of conversations."""
