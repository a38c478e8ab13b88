"""`SpatialScoutExplore-v0`: the moving and looking of the task, with the marking left out.

`env` has the two envs, `batch` plays a step, `finds` has the reward's rule, and `odometry` the
observation's vector.
"""
