import random

import pytest

from tiercel.base.errors import Unavailable
from tiercel.models.model import open_model
from tiercel.models.port import ModelFailure, Settings
from tiercel.models.tokens import counter

pytestmark = pytest.mark.models

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FACTS = "Ann has 3 hats. Bob has 7 pens. The sky is blue. "
QUESTIONS = [FACTS + end for end in ("How many hats has Ann?", "What colour is the sky, in one word?", "Who has pens?")]


@pytest.fixture(scope="module")
def model():
    return open_model(SMALL, Settings(precision="float32", max_tokens=8))


@pytest.fixture(scope="module")
def reference():
    """What transformers itself generates."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    network, tokenizer = (
        AutoModelForCausalLM.from_pretrained(SMALL, dtype="float32"),
        AutoTokenizer.from_pretrained(SMALL),
    )
    answers = []
    for question in QUESTIONS:
        chat = [{"role": "user", "content": question}]
        prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt", return_dict=True)
        tokens = network.generate(**prompt, max_new_tokens=8, do_sample=False)[0, prompt["input_ids"].shape[1] :]
        answers.append(tokenizer.decode(tokens, skip_special_tokens=True).strip())
    return answers


def test_batches_and_the_cache_change_no_answer(model, reference):
    assert len(set(reference)) == 3
    assert [reply.text for reply in model.ask_many(QUESTIONS)] == reference
    alone = [model.ask(question) for question in QUESTIONS]
    assert [reply.text for reply in alone] == reference
    assert all(reply.usage.cache_read_tokens > model.count(FACTS) for reply in alone)


def test_a_stop_string_ends_the_work(model):
    whole, stopped = model.ask(QUESTIONS[0]), model.ask(QUESTIONS[0], stop=[" "])
    assert stopped.text == whole.text.split()[0] and stopped.usage.output_tokens < whole.usage.output_tokens


def test_a_prompt_past_the_context_and_a_missed_deadline_are_failures(model):
    with pytest.raises(ModelFailure, match="context-exceeded"):
        model.ask("1" * 9000)
    with pytest.raises(ModelFailure, match="model-timeout"):
        open_model(SMALL, Settings(deadline=1)).ask("hi")


def test_an_adapter_changes_the_answer_and_the_version(model, tmp_path):
    import peft
    import torch
    from transformers import AutoModelForCausalLM

    torch.manual_seed(0)
    config = peft.LoraConfig(r=2, lora_alpha=64, init_lora_weights=False, target_modules=["v_proj"])
    peft.get_peft_model(AutoModelForCausalLM.from_pretrained(SMALL), config).save_pretrained(tmp_path)
    adapted = open_model(SMALL, Settings(precision="float32", max_tokens=8, adapter=str(tmp_path)))
    assert adapted.card.version.startswith(f"{model.card.version}+lora-")
    assert adapted.ask(QUESTIONS[0]).text != model.ask(QUESTIONS[0]).text


def test_an_encoder_decoder_model_answers():
    assert open_model("google/flan-t5-base").ask(QUESTIONS[1]).text.lower() == "blue"


def test_a_folder_with_no_model_is_unavailable(tmp_path):
    with pytest.raises(Unavailable, match="missing-model"):
        open_model(str(tmp_path))


def test_the_estimate_does_not_undercount_a_screen_of_numbers():
    dice = random.Random(0)
    rows = [
        f"{510 + i} call  bid {dice.uniform(0, 9):.2f} ask {dice.uniform(0, 9):.2f} | -0.{i}% ▁▃▇" for i in range(30)
    ]
    real, estimated = counter(SMALL)("\n".join(rows)), counter(None)("\n".join(rows))
    assert real <= estimated <= 1.25 * real
