"""Prediction over many files, on Ray Data. Ray and pyarrow load only when a job runs."""
