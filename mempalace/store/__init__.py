"""All SQL, the migrations, the scope and the vector index."""
