"""Reading files, telling who is who, loading the tables, and the build job."""
