"""N-tree and SCMMO: each a choice of taps and a learner."""
