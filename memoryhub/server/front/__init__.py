"""The ASGI front. It does all the waiting on the network, so that a thread is taken only while Django works."""
