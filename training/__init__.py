"""Trains the learned value by self-play: python -m training --help"""
