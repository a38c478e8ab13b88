"""`SpatialScoutExplore-v0`: the benchmark's moving and looking, without its marking.

`env` has the two envs, `batch` plays a step, `finds` has the reward's rule, and `odometry` computes
the observation's vector.
"""
