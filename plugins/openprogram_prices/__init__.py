"""Models' windows and list prices, from the table that comes with genai-prices."""

from openprogram.api import Endpoint, ModelFacts, hookimpl

# Anywhere else, a model of the same name may have another price and another window.
_SELLERS = {
    "api.anthropic.com": "anthropic",
    "api.deepseek.com": "deepseek",
    "api.groq.com": "groq",
    "api.mistral.ai": "mistral",
    "api.openai.com": "openai",
    "generativelanguage.googleapis.com": "google",
    "openrouter.ai": "openrouter",
}


@hookimpl
async def openprogram_model_facts(model: str, endpoint: Endpoint) -> ModelFacts | None:
    if not (seller := _SELLERS.get(endpoint.host)):
        return None
    from openprogram_prices.listing import look_up

    listing = await look_up(seller, model.partition("/")[2])
    return ModelFacts(listing.window, listing.price if listing.tariffs else None)
