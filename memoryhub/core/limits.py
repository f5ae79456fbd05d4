"""The limits that hold for every route."""

MAX_BODY_BYTES = 8 * 2**20
MAX_JSON_DEPTH = 32
MAX_WHOLE_NUMBER = 2**53
MAX_BATCH = 1000
MAX_TEXT = 8000
MAX_NAME = 200
