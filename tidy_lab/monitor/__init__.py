"""The live loop: ask, tell, reveal."""
