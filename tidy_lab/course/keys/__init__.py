"""The answer keys, one module per lesson. Reading on spoils the exercises."""
