"""The pages about a project's documents."""
