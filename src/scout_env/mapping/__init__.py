"""Turns frames into a map, and chooses views. The mapper and `ViewPlanning` share these parts.

Positions are in the *level* frame: the task frame, rotated so that z points straight up.
"""
