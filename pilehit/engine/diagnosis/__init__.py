"""Which of the known states is a structure in? Answered from the spectra of its records."""
