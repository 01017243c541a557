"""What Code Quality and reviews share: a scan that costs money, and a worker's hold on it."""
