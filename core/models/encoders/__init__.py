"""Finding an encoder, cutting text into its subwords, and running it in 8-bit integers."""
