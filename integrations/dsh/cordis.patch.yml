# `mempalace init` adds this block to ~/.dsh/cordis.patch.yml, with absolute paths.
# To add it by hand, set configPath to where hooks/dsh.json is.
# mempalace: begin
- insert:
    - id: mempalace
      name: '@deepseek-ai/dsh-mcp-client'
      config:
        serverName: mempalace
        transport: stdio
        command: mempalace-light-mcp
        args: []
        env: {}
    - id: mempalace-hooks
      name: '@deepseek-ai/dsh-hooks-claude-code'
      config:
        configPath: /path/to/hooks/dsh.json
# mempalace: end
