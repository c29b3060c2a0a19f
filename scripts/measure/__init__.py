"""Calibration, validation and benchmarks. Run a module with: python3 -m measure.NAME"""
