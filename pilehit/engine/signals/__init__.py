"""Measurements on waveforms: levels, hit parameters, arrivals, spectra and triggering."""
