"""How work runs: compiling, threads, progress, memory and remembered stages."""
