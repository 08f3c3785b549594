// Package fleet_test tests gfxkit's labels, rules and plans against the real schedulers, compiler and runtimes.
//
// # Method
//
//   - Plans are built with clang 22, and run on HIP 5.7, 6.1 and 6.3 on the simulator. Those with generic targets are
//     only checked.
//   - Labels, affinity and the DaemonSet's manifest go to kube-apiserver and kube-scheduler 1.34, with nodes labelled
//     from saved machines.
//   - With -slurm, features, constraints and node lists go to slurmctld 22.05.
//   - pdsh 2.34 and ClusterShell 1.9 run their commands locally, and not over ssh. Package hostlist compares its
//     lists with scontrol and nodeset.
//
// The feature file for Node Feature Discovery follows its customization guide. The pod's image has not been built,
// and the manual's kubectl and srun loops have not met a cluster.
package fleet_test
