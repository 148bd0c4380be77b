name: mempalace
version: 1.1.0
description: "Long-term memory: verbatim, dated and local."
