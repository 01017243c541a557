"""The shared vocabulary: task, tree, patch, proof, run and codes."""
