# Writes each node's AMD GPUs to a feature file, which Node Feature Discovery turns into labels.
# Build the image from Dockerfile, push it where the nodes can pull it, and put its name below, twice.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: gfxkit
  labels:
    app.kubernetes.io/name: gfxkit
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: gfxkit
  template:
    metadata:
      labels:
        app.kubernetes.io/name: gfxkit
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/os: linux
      # GPU nodes are often tainted.
      tolerations:
      - operator: Exists
        effect: NoSchedule
      securityContext:
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      # The kubelet makes features.d for root alone. Its owner needs no capability to let the
      # pod's group add a file, and the sticky bit keeps that group from other programs' files.
      initContainers:
      - name: share-folder
        image: gfxkit:local
        command: [sh, -c, 'chgrp 65532 . && chmod 1775 .']
        workingDir: /features.d
        resources:
          requests: {cpu: 1m, memory: 16Mi}
          limits: {memory: 64Mi}
        securityContext:
          runAsUser: 0
          privileged: false
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - name: features
          mountPath: /features.d
      containers:
      - name: gfxkit
        image: gfxkit:local
        command:
        - sh
        - -c
        # The driver may load after the pod starts, so the file is written again every minute.
        - |
          trap exit TERM
          while gfxkit detect --format nfd --output "$FEATURE_FILE"; do
            sleep 60 & wait
          done
          exit 1
        env:
        - name: FEATURE_FILE
          value: /features.d/gfxkit
        resources:
          requests: {cpu: 1m, memory: 16Mi}
          limits: {memory: 64Mi}
        securityContext:
          runAsNonRoot: true
          privileged: false
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        # Not all of /sys, as the file systems that are mounted inside it would stay writable.
        - name: sys
          mountPath: /sys/devices
          readOnly: true
        - name: features
          mountPath: /features.d
      volumes:
      - name: sys
        hostPath:
          path: /sys/devices
          type: Directory
      - name: features
        hostPath:
          path: /etc/kubernetes/node-feature-discovery/features.d
          type: DirectoryOrCreate
