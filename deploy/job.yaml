# Pods that infer one model, each with an instance of the app to itself.
# It needs Kubernetes 1.29 or later, and the secret that docs/fleet.md describes.
apiVersion: batch/v1
kind: Job
metadata:
  name: rummage
spec:
  parallelism: 4
  completions: 4
  completionMode: Indexed
  # A pod that is killed or loses the store is replaced, and the new one joins the run.
  backoffLimitPerIndex: 1
  podFailurePolicy:
    rules:
      # Exit code 1 means findings. The Job then fails, once every pod has finished.
      - action: FailIndex
        onExitCodes: {containerName: rummage, operator: In, values: [1]}
      - action: Ignore
        onPodConditions:
          - {type: DisruptionTarget, status: "True"}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        # Put your own app here. As a sidecar it is on localhost, which is a secure
        # context, and it ends with the pod.
        - name: shop
          image: &image registry.example.com/rummage
          restartPolicy: Always
          args: [demo, --serve, --port, "8080"]
          startupProbe:
            exec:
              command: [bash, -c, ": < /dev/tcp/127.0.0.1/8080"]
            periodSeconds: 1
            failureThreshold: 60
          securityContext: &confined
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      containers:
        - name: rummage
          image: *image
          args:
            - explore
            - http://localhost:8080
            - --store=$(STORE)
            - --run=$(RUN)
            - --time=10m
            - --workers=2
            # The default seccomp profile keeps Chromium's sandbox from starting.
            - --no-sandbox
          env:
            - name: RUN
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}
            - name: STORE
              valueFrom:
                secretKeyRef: {name: rummage-store, key: url}
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: {name: rummage-store, key: password}
          resources:
            requests: {cpu: "2", memory: 1Gi}
            limits: {memory: 3Gi}
          securityContext: *confined
          volumeMounts:
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 512Mi}
