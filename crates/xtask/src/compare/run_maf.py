"""Runs a workflow under Microsoft Agent Framework, and prints its messages as `baton run` does.

Usage: python run_maf.py WORKFLOW [AGENT]
"""

import asyncio
import os
import sys

from agent_framework import Agent
from agent_framework_declarative import AgentFactory, WorkflowFactory


def load_agent(path: str) -> Agent:
    # Imported here, so that only a workflow with an agent pays for it.
    from agent_framework_openai import OpenAIChatCompletionClient

    # The client finds its address, key and model in the environment.
    return AgentFactory(client=OpenAIChatCompletionClient()).create_agent_from_yaml_path(path)


async def main(workflow_path: str, *agent_paths: str) -> None:
    factory = WorkflowFactory(
        agents={agent.name: agent for agent in map(load_agent, agent_paths)},
        max_iterations=int(os.environ["WORKFLOW_MAX_ITERATIONS"]),
    )
    result = await factory.create_workflow_from_yaml_path(workflow_path).run({})
    for message in result.get_outputs():
        print(message)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
