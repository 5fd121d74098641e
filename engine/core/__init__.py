"""What every room uses: messages, parameters, progress, threads and memory."""
