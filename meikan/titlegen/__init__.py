"""The title model of Kuroda and Kano. The modules that need torch load only in the worker, by `jobs`."""
