SECRET_KEY = "lab"
ALLOWED_HOSTS = ["*"]
CLUSTER_HOST_ID = "awx-1"
DATABASES = {
    "default": {
        "ENGINE": "awx.main.db.profiled_pg",
        "NAME": "awx",
        "HOST": "/run/postgresql",
        "USER": "root",
        "ATOMIC_REQUESTS": True,
    },
}
SYSTEM_TASK_ABS_CPU = "16"
