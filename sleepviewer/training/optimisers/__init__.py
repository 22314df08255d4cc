"""The public names of the optimisers. They are written in `models`, where the eye model can reach them too."""
