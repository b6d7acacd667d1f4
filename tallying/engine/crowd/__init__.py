"""The crowd model, the choice of tasks, and simulated crowds to try them on."""
