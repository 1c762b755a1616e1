"""The flags of `tiercel reading`."""

from pathlib import Path
from typing import Annotated

import typer

from tiercel.agent.options import AgentOptions
from tiercel.faces.cli.flags import Flags
from tiercel.reading.regime import Half
from tiercel.reading.trainer import Schedule

_MODELS = "anthropic:NAME, openai:NAME, bedrock:NAME, scripted:FILE, or a Hugging Face name or folder."
ModelName = Annotated[str, typer.Option("--model", metavar="NAME", help=_MODELS)]
Weights = Annotated[str, typer.Option("--model", metavar="NAME", help="A Hugging Face name or folder.")]
Tapes = Annotated[
    list[str] | None, typer.Option("--tape", metavar="PATH", help="Draw Frames from this tape, not a synthetic one.")
]
Frames = Annotated[int, typer.Option(metavar="N", help="How many Frames. Each has six to eight questions.")]
Seed = Annotated[int, typer.Option(help="Chooses the moments, plans and questions.")]
HalfOption = Annotated[Half, typer.Option(help="Which template families to ask.")]
Arms = Annotated[list[str] | None, typer.Option("--arm", metavar="NAME", help="Run only this arm. It repeats.")]
AnswersFile = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the raw answers, for `rescore`.")]
Folder = Annotated[Path, typer.Option(metavar="FOLDER", help="Where the adapter goes. The same command resumes.")]
ModelFlags = Annotated[
    AgentOptions,
    Flags(
        temperature=typer.Option(help="By default the provider's own, and 0 for a local model."),
        thinking_level=typer.Option(metavar="LEVEL", help="minimal, low, medium, high, xhigh or max."),
        max_tokens=typer.Option(metavar="N", help="The longest reply of a hosted model, thinking included."),
        deadline=typer.Option(metavar="DURATION", help="The longest wait for a call, or a local model's Frame."),
        retries=typer.Option(metavar="N", help="Further tries after a rate limit, server error or timeout."),
        token_cap=typer.Option(metavar="N", help="The most tokens for the whole run."),
        dollar_cap=typer.Option(metavar="DOLLARS", help="The most that the whole run may cost."),
        price=typer.Option(metavar="IN,OUT", help="Dollars for a million tokens, where the cost table has no price."),
        base_url=typer.Option(metavar="URL", help="An OpenAI-compatible server, such as http://localhost:11434/v1."),
        lora=typer.Option(metavar="FOLDER", help="A LoRA adapter for a local model."),
    ),
]
ScheduleFlags = Annotated[
    Schedule,
    Flags(
        grpo_steps=typer.Option(metavar="N", help="Steps with the quiz as the reward, after the supervised ones."),
        learning_rate=typer.Option(help="Of the supervised steps. GRPO takes a twentieth of it."),
        rank=typer.Option(help="LoRA's rank."),
        generations=typer.Option(metavar="N", help="Replies sampled in a GRPO step."),
    ),
]
