"""Readers, the Dataset record, preparation, samples and exports."""
