"""The SillyTavern extension, and its installation."""
