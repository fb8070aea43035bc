"""Files to blocks. A format only reads; what formats share is in `cleaning`."""
