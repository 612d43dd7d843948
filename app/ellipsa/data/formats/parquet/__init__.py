"""Apache Parquet files."""
