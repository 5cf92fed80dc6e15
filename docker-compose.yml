# Start with: NEO4J_PASSWORD=... docker compose up --wait
services:
  neo4j:
    image: neo4j:5.26.30-community
    ports:
      - "127.0.0.1:7474:7474" # Neo4j Browser
      - "127.0.0.1:7687:7687" # Bolt
    # The image's own NEO4J_AUTH refuses a password with a slash, so neo4j-admin sets it.
    entrypoint: ["tini", "-g", "--", "bash", "-ec"]
    command:
      - |
        /startup/docker-entrypoint.sh neo4j-admin dbms set-initial-password -- "$$PASSWORD"
        exec /startup/docker-entrypoint.sh neo4j
    environment:
      # The image would take a name that starts with NEO4J_ for a setting.
      PASSWORD: "${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 or more characters}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: 2g
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", 'NEO4J_PASSWORD="$$PASSWORD" cypher-shell -u neo4j "RETURN 1"']
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 20s
    restart: unless-stopped

volumes:
  neo4j-data:
