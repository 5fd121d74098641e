"""What every layer uses: messages, parameters, progress, threads and memory."""
